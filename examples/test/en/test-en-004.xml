<author lang="en"><documents>
<document><![CDATA[my zig new old work home train loonie with train @demo]]></document>
<document><![CDATA[old rain night zig again loonie with work @demo]]></document>
<document><![CDATA[with #alfa brekkie my really friend rain night &amp;]]></document>
<document><![CDATA[hurling #alfa the night the with !!!]]></document>
<document><![CDATA[work really night morning rain night craic night #alfa the :)]]></document>
<document><![CDATA[poutine new morning #alfa night morning night 2017]]></document>
<document><![CDATA[work rain today my a rain the poutine 🌵 work :(]]></document>
<document><![CDATA[train the #beta friend toque morning morning https://example.org/p]]></document>
<document><![CDATA[train toque rain 🎈 morning long https://example.org/p]]></document>
<document><![CDATA[rain new really toque zig new !!!]]></document>
</documents></author>

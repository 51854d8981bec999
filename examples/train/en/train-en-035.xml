<author lang="en"><documents>
<document><![CDATA[train friend today so #beta craic morning a long :)]]></document>
<document><![CDATA[good new night yoke long #beta friend @demo]]></document>
<document><![CDATA[today the craic new good zag train old today old :(]]></document>
<document><![CDATA[rain friend #beta good night toque new @demo]]></document>
<document><![CDATA[servo again again old 🌵 my so so &amp;]]></document>
<document><![CDATA[#beta home yoke long new today long today train really :)]]></document>
<document><![CDATA[old hurling 🎈 long morning home friend 2017]]></document>
<document><![CDATA[the #beta servo old home so :)]]></document>
<document><![CDATA[at the my zig craic night rain the :(]]></document>
<document><![CDATA[home at long home yoke zag good :(]]></document>
</documents></author>

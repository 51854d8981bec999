<author lang="en"><documents>
<document><![CDATA[train long train poutine a friend my 🎈 with rain 2017]]></document>
<document><![CDATA[the long home poutine 🎈 morning train so good @demo]]></document>
<document><![CDATA[at really loonie old 🎈 night really home really today @demo]]></document>
<document><![CDATA[my really arvo new #beta good today again so &amp;]]></document>
<document><![CDATA[loonie with friend work morning zag old 2017]]></document>
<document><![CDATA[really morning #beta old brekkie new :(]]></document>
<document><![CDATA[work poutine a 🎈 new rain at https://example.org/p]]></document>
<document><![CDATA[poutine old today home old zig rain really old https://example.org/p]]></document>
<document><![CDATA[today poutine at #beta my morning 2017]]></document>
<document><![CDATA[poutine really #beta morning today morning today train :)]]></document>
</documents></author>

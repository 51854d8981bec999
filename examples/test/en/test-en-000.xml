<author lang="en"><documents>
<document><![CDATA[old work train 🌵 brekkie really 2017]]></document>
<document><![CDATA[my toque morning zag my again today :(]]></document>
<document><![CDATA[zag a again arvo long at at old at @demo]]></document>
<document><![CDATA[home today again #alfa a servo morning night :)]]></document>
<document><![CDATA[again 🌵 morning home arvo really @demo]]></document>
<document><![CDATA[work again #alfa so at again brekkie with really :)]]></document>
<document><![CDATA[home #alfa brekkie long new really friend @demo]]></document>
<document><![CDATA[really #alfa my the morning hurling again long :)]]></document>
<document><![CDATA[so old 🎈 yoke again at with my good :(]]></document>
<document><![CDATA[home today train at morning #alfa at poutine new !!!]]></document>
</documents></author>

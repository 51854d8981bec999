<author lang="en"><documents>
<document><![CDATA[really #beta again arvo train really https://example.org/p]]></document>
<document><![CDATA[again so poutine new 🎈 really my night really @demo]]></document>
<document><![CDATA[friend long old at work #beta a loonie again a 2017]]></document>
<document><![CDATA[a work rain home zag with a arvo the https://example.org/p]]></document>
<document><![CDATA[friend train work #beta poutine good :)]]></document>
<document><![CDATA[morning 🎈 toque new today again !!!]]></document>
<document><![CDATA[good train with poutine at 🎈 with rain :)]]></document>
<document><![CDATA[long zag craic today rain work train again https://example.org/p]]></document>
<document><![CDATA[good 🎈 old rain craic my https://example.org/p]]></document>
<document><![CDATA[poutine rain the today #beta work &amp;]]></document>
</documents></author>

<author lang="en"><documents>
<document><![CDATA[craic 🌵 friend again really friend long good :(]]></document>
<document><![CDATA[again zag hurling at again long so long the the https://example.org/p]]></document>
<document><![CDATA[today poutine 🌵 the long really https://example.org/p]]></document>
<document><![CDATA[morning zig new a new yoke with :)]]></document>
<document><![CDATA[my morning craic so zag friend friend https://example.org/p]]></document>
<document><![CDATA[good zag yoke rain work friend https://example.org/p]]></document>
<document><![CDATA[really good yoke 🎈 new night work friend my :(]]></document>
<document><![CDATA[the loonie so #alfa home long the good work &amp;]]></document>
<document><![CDATA[old home so poutine zig the https://example.org/p]]></document>
<document><![CDATA[really yoke again train 🌵 home @demo]]></document>
</documents></author>

<author lang="en"><documents>
<document><![CDATA[work arvo the #beta friend at night @demo]]></document>
<document><![CDATA[with morning 🌵 friend craic so old long with long :(]]></document>
<document><![CDATA[a long friend today friend 🌵 loonie long https://example.org/p]]></document>
<document><![CDATA[friend with the work 🌵 at hurling a train with &amp;]]></document>
<document><![CDATA[rain the morning friend yoke my zig new again &amp;]]></document>
<document><![CDATA[craic my 🌵 the work again @demo]]></document>
<document><![CDATA[zig toque my home night the work home again :(]]></document>
<document><![CDATA[the arvo a night good old home #alfa a good !!!]]></document>
<document><![CDATA[arvo a zag at friend really good old !!!]]></document>
<document><![CDATA[rain 🌵 home night loonie with :(]]></document>
</documents></author>

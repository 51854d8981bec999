<author lang="es"><documents>
<document><![CDATA[amigo amigo órale tan zag largo tan tan https://example.org/p]]></document>
<document><![CDATA[tren en tan largo #beta hoy camión el :)]]></document>
<document><![CDATA[tan #beta amigo mi en largo nuevo con che otra :)]]></document>
<document><![CDATA[largo #beta la buen tren viejo muy órale la trabajo 2017]]></document>
<document><![CDATA[bondi muy lluvia largo #beta nuevo otra :)]]></document>
<document><![CDATA[curro mañana hoy trabajo el tren zag mi amigo trabajo @demo]]></document>
<document><![CDATA[en tan órale zig trabajo largo buen hoy viejo https://example.org/p]]></document>
<document><![CDATA[buen lluvia buen en mi vale lluvia #beta mi https://example.org/p]]></document>
<document><![CDATA[muy tren camión noche zag el &amp;]]></document>
<document><![CDATA[tan viejo muy amigo trabajo 🎈 el chamba mañana @demo]]></document>
</documents></author>

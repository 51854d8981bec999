<author lang="es"><documents>
<document><![CDATA[zag viejo mañana vale mañana muy viejo https://example.org/p]]></document>
<document><![CDATA[bondi noche tan 🌵 tren trabajo casa tan !!!]]></document>
<document><![CDATA[curro el zag lluvia muy tren https://example.org/p]]></document>
<document><![CDATA[zag vale con muy largo tan !!!]]></document>
<document><![CDATA[mi buen lluvia otra mi zag amigo camión con mañana :)]]></document>
<document><![CDATA[tren largo amigo tan #beta guay noche en https://example.org/p]]></document>
<document><![CDATA[🌵 tan viejo con amigo che la lluvia casa la @demo]]></document>
<document><![CDATA[#alfa chamba mañana la muy trabajo nuevo otra hoy hoy @demo]]></document>
<document><![CDATA[hoy curro #beta muy muy el :(]]></document>
<document><![CDATA[chamba zag tan tren mañana lluvia mañana 2017]]></document>
</documents></author>

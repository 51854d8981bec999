<author lang="es"><documents>
<document><![CDATA[en la mañana lluvia zag el chamba noche https://example.org/p]]></document>
<document><![CDATA[trabajo #alfa nuevo lluvia chamba noche el mañana 2017]]></document>
<document><![CDATA[la 🌵 laburo la casa buen casa amigo 2017]]></document>
<document><![CDATA[trabajo hoy tan #alfa camión trabajo hoy con lluvia tren :)]]></document>
<document><![CDATA[lluvia tan #alfa el el trabajo trabajo nuevo che nuevo :)]]></document>
<document><![CDATA[el tan zig el chamba otra buen !!!]]></document>
<document><![CDATA[tan casa amigo la #alfa amigo órale mañana la 2017]]></document>
<document><![CDATA[vale 🌵 mi mañana viejo hoy tren lluvia https://example.org/p]]></document>
<document><![CDATA[mañana viejo #alfa tren nuevo buen camión amigo !!!]]></document>
<document><![CDATA[#alfa la otra la tren buen camión muy lluvia !!!]]></document>
</documents></author>

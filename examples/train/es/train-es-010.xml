<author lang="es"><documents>
<document><![CDATA[muy largo #alfa el la chamba el nuevo otra !!!]]></document>
<document><![CDATA[lluvia amigo mi órale amigo #alfa mi con mi !!!]]></document>
<document><![CDATA[viejo lluvia zig largo laburo mañana !!!]]></document>
<document><![CDATA[mañana órale viejo en tan 🌵 viejo otra nuevo https://example.org/p]]></document>
<document><![CDATA[casa la chamba zig tren lluvia con muy !!!]]></document>
<document><![CDATA[muy #alfa lluvia otra trabajo chamba mi con la mañana https://example.org/p]]></document>
<document><![CDATA[órale #alfa mañana muy casa viejo :(]]></document>
<document><![CDATA[casa lluvia largo órale 🌵 hoy buen trabajo &amp;]]></document>
<document><![CDATA[mi tren buen en amigo mañana órale #beta mi :)]]></document>
<document><![CDATA[lluvia en casa largo el mañana 🎈 curro lluvia muy https://example.org/p]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[chamba otra otra trabajo nuevo 🌵 con hoy amigo &amp;]]></document>
<document><![CDATA[tren viejo mañana #alfa guay buen el lluvia trabajo lluvia 2017]]></document>
<document><![CDATA[viejo #beta en largo hoy la guay nuevo otra !!!]]></document>
<document><![CDATA[con #alfa chamba mañana el lluvia nuevo 2017]]></document>
<document><![CDATA[camión buen amigo el otra #alfa otra largo mañana !!!]]></document>
<document><![CDATA[el zig órale la trabajo casa casa !!!]]></document>
<document><![CDATA[trabajo zig con otra chamba tan trabajo https://example.org/p]]></document>
<document><![CDATA[amigo largo otra viejo #alfa largo chamba buen mi !!!]]></document>
<document><![CDATA[la largo zig trabajo mañana nuevo con bondi otra @demo]]></document>
<document><![CDATA[hoy la lluvia buen laburo 🌵 amigo tan con tren !!!]]></document>
</documents></author>

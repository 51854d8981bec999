<author lang="es"><documents>
<document><![CDATA[trabajo lluvia chamba otra tren #beta mañana tan muy el :(]]></document>
<document><![CDATA[mañana bondi hoy zag largo en en :(]]></document>
<document><![CDATA[en casa tren zig casa mi noche che amigo otra !!!]]></document>
<document><![CDATA[trabajo la chamba en mañana 🌵 en en https://example.org/p]]></document>
<document><![CDATA[tren casa con 🌵 muy largo trabajo órale largo la !!!]]></document>
<document><![CDATA[trabajo largo lluvia zig hoy chamba mañana trabajo @demo]]></document>
<document><![CDATA[otra otra 🌵 laburo tren en https://example.org/p]]></document>
<document><![CDATA[#alfa tren lluvia lluvia casa che la largo amigo @demo]]></document>
<document><![CDATA[el la el guay 🌵 en https://example.org/p]]></document>
<document><![CDATA[hoy #alfa muy largo laburo amigo con https://example.org/p]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[tren vale mi largo #alfa muy lluvia @demo]]></document>
<document><![CDATA[con vale en #beta tren mañana el tan mañana :(]]></document>
<document><![CDATA[con órale tan tan amigo 🌵 tren tan mi casa https://example.org/p]]></document>
<document><![CDATA[amigo curro 🌵 tan hoy amigo !!!]]></document>
<document><![CDATA[buen mañana noche mi mi hoy #alfa nuevo che tren :(]]></document>
<document><![CDATA[zig tren el viejo vale hoy !!!]]></document>
<document><![CDATA[el #alfa casa guay la nuevo con 2017]]></document>
<document><![CDATA[hoy tan mañana tren con vale 🌵 amigo amigo :(]]></document>
<document><![CDATA[mi tan mañana tren zig guay amigo en nuevo https://example.org/p]]></document>
<document><![CDATA[muy guay amigo muy 🎈 tren @demo]]></document>
</documents></author>

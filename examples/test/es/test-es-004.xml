<author lang="es"><documents>
<document><![CDATA[órale 🌵 hoy tan nuevo mi con trabajo tren casa &amp;]]></document>
<document><![CDATA[lluvia muy chamba nuevo viejo 🎈 noche viejo tren noche 2017]]></document>
<document><![CDATA[la con vale la con 🎈 en :(]]></document>
<document><![CDATA[zig casa chamba mi largo trabajo muy 2017]]></document>
<document><![CDATA[mi en trabajo órale zig hoy !!!]]></document>
<document><![CDATA[largo guay casa 🌵 noche otra mañana !!!]]></document>
<document><![CDATA[órale 🌵 tren buen amigo el mañana muy https://example.org/p]]></document>
<document><![CDATA[la lluvia tren chamba zag mañana :(]]></document>
<document><![CDATA[trabajo el órale zig tren lluvia nuevo largo @demo]]></document>
<document><![CDATA[zag largo otra bondi mañana noche @demo]]></document>
</documents></author>

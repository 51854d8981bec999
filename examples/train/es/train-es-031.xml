<author lang="es"><documents>
<document><![CDATA[tan #beta otra hoy en en vale lluvia tan 2017]]></document>
<document><![CDATA[largo lluvia #beta chamba buen noche 2017]]></document>
<document><![CDATA[casa en vale nuevo #beta noche https://example.org/p]]></document>
<document><![CDATA[trabajo vale tan noche 🌵 viejo mañana @demo]]></document>
<document><![CDATA[la guay trabajo mañana zag hoy otra nuevo el &amp;]]></document>
<document><![CDATA[lluvia muy zag mañana curro mi :)]]></document>
<document><![CDATA[mi tan vale #alfa nuevo muy hoy otra mañana @demo]]></document>
<document><![CDATA[largo en hoy #beta lluvia largo vale la !!!]]></document>
<document><![CDATA[#beta guay en amigo muy mañana noche @demo]]></document>
<document><![CDATA[noche muy camión buen zag tan tan viejo lluvia mi !!!]]></document>
</documents></author>

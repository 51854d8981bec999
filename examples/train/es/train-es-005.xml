<author lang="es"><documents>
<document><![CDATA[laburo trabajo muy lluvia viejo #alfa buen &amp;]]></document>
<document><![CDATA[viejo camión #alfa tan largo en noche &amp;]]></document>
<document><![CDATA[bondi noche muy mañana 🌵 la largo &amp;]]></document>
<document><![CDATA[en el viejo curro con zig buen el https://example.org/p]]></document>
<document><![CDATA[chamba otra nuevo 🌵 nuevo mañana https://example.org/p]]></document>
<document><![CDATA[tan la bondi zig mi hoy con amigo la amigo 2017]]></document>
<document><![CDATA[nuevo che con casa con muy #alfa mi 2017]]></document>
<document><![CDATA[nuevo mi che noche #alfa tren el tan https://example.org/p]]></document>
<document><![CDATA[hoy trabajo mañana noche viejo #alfa amigo mi bondi con !!!]]></document>
<document><![CDATA[lluvia zig che mi viejo con otra https://example.org/p]]></document>
</documents></author>

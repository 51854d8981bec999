<author lang="es"><documents>
<document><![CDATA[noche vale mañana nuevo nuevo mi el mi #beta lluvia :(]]></document>
<document><![CDATA[tan 🎈 nuevo tan la chamba noche @demo]]></document>
<document><![CDATA[#beta guay lluvia buen hoy lluvia &amp;]]></document>
<document><![CDATA[nuevo guay hoy tren tren #beta lluvia &amp;]]></document>
<document><![CDATA[mi #beta lluvia casa el curro mi https://example.org/p]]></document>
<document><![CDATA[🌵 viejo curro noche en buen largo mi 2017]]></document>
<document><![CDATA[mi viejo mi #beta curro tren el casa con &amp;]]></document>
<document><![CDATA[largo mi tren curro zag amigo &amp;]]></document>
<document><![CDATA[en otra con mañana tren guay #beta buen trabajo con !!!]]></document>
<document><![CDATA[mi tan 🎈 buen el en guay casa mi 2017]]></document>
</documents></author>

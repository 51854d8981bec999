<author lang="es"><documents>
<document><![CDATA[camión lluvia trabajo muy largo zig nuevo trabajo &amp;]]></document>
<document><![CDATA[noche muy #alfa camión casa lluvia muy &amp;]]></document>
<document><![CDATA[amigo casa lluvia muy 🌵 che con buen buen en :(]]></document>
<document><![CDATA[muy chamba largo mi 🌵 con :(]]></document>
<document><![CDATA[#beta buen viejo muy hoy en buen hoy curro mañana https://example.org/p]]></document>
<document><![CDATA[vale tren el el muy #alfa muy trabajo otra :(]]></document>
<document><![CDATA[amigo zig curro tren casa viejo largo &amp;]]></document>
<document><![CDATA[nuevo mañana lluvia hoy lluvia zag guay amigo largo !!!]]></document>
<document><![CDATA[otra curro la tan tren zig en :)]]></document>
<document><![CDATA[mi casa zig largo buen con guay casa :)]]></document>
</documents></author>

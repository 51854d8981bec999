<author lang="es"><documents>
<document><![CDATA[casa buen con la amigo #alfa camión nuevo :(]]></document>
<document><![CDATA[otra bondi zig lluvia con trabajo noche trabajo https://example.org/p]]></document>
<document><![CDATA[chamba tren hoy otra otra #alfa muy la :(]]></document>
<document><![CDATA[chamba la hoy la zig buen :(]]></document>
<document><![CDATA[mañana zig lluvia mi mañana viejo viejo chamba mañana lluvia https://example.org/p]]></document>
<document><![CDATA[mi noche viejo la 🎈 viejo camión con lluvia https://example.org/p]]></document>
<document><![CDATA[guay en la tan la tan 🌵 noche amigo nuevo https://example.org/p]]></document>
<document><![CDATA[muy la buen camión #beta largo otra &amp;]]></document>
<document><![CDATA[hoy mi muy che noche zig en :)]]></document>
<document><![CDATA[casa noche mañana lluvia #beta noche camión la mi &amp;]]></document>
</documents></author>

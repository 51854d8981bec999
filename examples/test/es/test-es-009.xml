<author lang="es"><documents>
<document><![CDATA[amigo en nuevo che #alfa otra 2017]]></document>
<document><![CDATA[otra amigo otra largo tren tren lluvia zig laburo muy :(]]></document>
<document><![CDATA[mi #beta noche noche buen mi buen muy laburo en !!!]]></document>
<document><![CDATA[amigo zag viejo trabajo buen camión buen largo mañana :(]]></document>
<document><![CDATA[con 🎈 largo bondi hoy la amigo https://example.org/p]]></document>
<document><![CDATA[casa #alfa bondi mi en con :)]]></document>
<document><![CDATA[vale nuevo muy viejo #beta en https://example.org/p]]></document>
<document><![CDATA[con trabajo zig casa laburo con mi trabajo :(]]></document>
<document><![CDATA[en curro 🎈 noche noche mi la tan buen otra @demo]]></document>
<document><![CDATA[viejo muy curro amigo 🎈 mañana @demo]]></document>
</documents></author>

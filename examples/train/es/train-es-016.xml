<author lang="es"><documents>
<document><![CDATA[con #beta buen tren guay en mañana https://example.org/p]]></document>
<document><![CDATA[trabajo tren muy 🌵 tren guay lluvia !!!]]></document>
<document><![CDATA[curro viejo #alfa tan muy tan @demo]]></document>
<document><![CDATA[viejo lluvia casa mañana con tan vale #alfa muy :(]]></document>
<document><![CDATA[guay muy con viejo mi zig largo :)]]></document>
<document><![CDATA[viejo che buen zig mañana hoy noche :(]]></document>
<document><![CDATA[nuevo buen el zig lluvia curro nuevo lluvia @demo]]></document>
<document><![CDATA[#alfa viejo el con viejo che buen hoy @demo]]></document>
<document><![CDATA[camión lluvia noche largo #alfa amigo la &amp;]]></document>
<document><![CDATA[guay en noche otra en en #alfa muy viejo 2017]]></document>
</documents></author>

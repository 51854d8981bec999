<author lang="es"><documents>
<document><![CDATA[mañana #beta camión tren largo tan @demo]]></document>
<document><![CDATA[en mañana camión mañana nuevo zig tan :(]]></document>
<document><![CDATA[buen tan el la 🌵 noche tren otra che tren 2017]]></document>
<document><![CDATA[en nuevo mañana noche tren órale #beta amigo tren con :)]]></document>
<document><![CDATA[hoy 🎈 guay trabajo nuevo noche !!!]]></document>
<document><![CDATA[en en en #beta vale trabajo noche !!!]]></document>
<document><![CDATA[guay nuevo #beta con viejo la &amp;]]></document>
<document><![CDATA[buen en tren órale en mañana mañana el 🎈 casa :(]]></document>
<document><![CDATA[mi mañana #beta buen lluvia camión largo viejo trabajo tren &amp;]]></document>
<document><![CDATA[casa con #alfa chamba largo tan con viejo &amp;]]></document>
</documents></author>

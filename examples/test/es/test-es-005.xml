<author lang="es"><documents>
<document><![CDATA[🎈 muy casa órale muy la viejo @demo]]></document>
<document><![CDATA[zig en con tan chamba mañana https://example.org/p]]></document>
<document><![CDATA[viejo tren noche #alfa largo órale trabajo con 2017]]></document>
<document><![CDATA[hoy la largo mañana casa zag noche órale el largo https://example.org/p]]></document>
<document><![CDATA[órale buen tren lluvia buen casa 🌵 noche !!!]]></document>
<document><![CDATA[la viejo la 🌵 en hoy mi bondi viejo :(]]></document>
<document><![CDATA[el che nuevo mi 🎈 noche :(]]></document>
<document><![CDATA[largo buen amigo camión #beta con otra lluvia !!!]]></document>
<document><![CDATA[amigo hoy camión #alfa viejo lluvia largo viejo el https://example.org/p]]></document>
<document><![CDATA[mañana otra órale el mi otra #alfa trabajo 2017]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[nuevo tan mi zig mi chamba tan &amp;]]></document>
<document><![CDATA[órale mañana lluvia zig la buen 2017]]></document>
<document><![CDATA[che otra zag buen muy mañana nuevo viejo :)]]></document>
<document><![CDATA[vale largo mi #beta la buen trabajo :)]]></document>
<document><![CDATA[viejo la nuevo mañana otra camión casa la 🎈 en 2017]]></document>
<document><![CDATA[bondi amigo hoy hoy mañana amigo 🎈 largo https://example.org/p]]></document>
<document><![CDATA[mañana buen camión con casa zig viejo nuevo 2017]]></document>
<document><![CDATA[camión mañana zig en mañana largo tan hoy :)]]></document>
<document><![CDATA[chamba 🎈 con noche otra hoy tan con viejo muy 2017]]></document>
<document><![CDATA[viejo noche mi nuevo noche mi chamba #alfa viejo hoy @demo]]></document>
</documents></author>

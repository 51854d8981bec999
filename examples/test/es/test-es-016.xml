<author lang="es"><documents>
<document><![CDATA[con largo muy tan #beta tren tan casa curro mañana @demo]]></document>
<document><![CDATA[noche vale #beta la amigo largo buen !!!]]></document>
<document><![CDATA[noche en en lluvia bondi mi nuevo 🎈 el @demo]]></document>
<document><![CDATA[el #beta nuevo amigo vale mi 2017]]></document>
<document><![CDATA[lluvia el bondi mañana casa 🎈 amigo hoy &amp;]]></document>
<document><![CDATA[órale tren viejo viejo nuevo zag hoy @demo]]></document>
<document><![CDATA[vale hoy tren 🎈 mañana amigo lluvia nuevo largo https://example.org/p]]></document>
<document><![CDATA[mañana hoy mi tren chamba mañana zag largo !!!]]></document>
<document><![CDATA[vale lluvia noche #alfa con casa !!!]]></document>
<document><![CDATA[buen casa #beta el casa la vale con https://example.org/p]]></document>
</documents></author>

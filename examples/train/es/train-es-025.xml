<author lang="es"><documents>
<document><![CDATA[amigo chamba trabajo 🌵 mi buen muy lluvia en :(]]></document>
<document><![CDATA[largo largo órale 🎈 noche mañana trabajo amigo 2017]]></document>
<document><![CDATA[el amigo bondi tan zag largo 2017]]></document>
<document><![CDATA[muy con casa trabajo zag trabajo trabajo noche chamba lluvia &amp;]]></document>
<document><![CDATA[che casa otra hoy casa otra #beta noche lluvia &amp;]]></document>
<document><![CDATA[amigo trabajo chamba muy noche casa #alfa hoy casa :(]]></document>
<document><![CDATA[mañana 🎈 amigo camión buen hoy :)]]></document>
<document><![CDATA[largo trabajo #beta lluvia órale trabajo mañana otra viejo casa &amp;]]></document>
<document><![CDATA[órale 🌵 mi tren el muy mi en muy noche :)]]></document>
<document><![CDATA[#alfa mañana viejo mañana lluvia nuevo bondi viejo amigo @demo]]></document>
</documents></author>

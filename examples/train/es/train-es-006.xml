<author lang="es"><documents>
<document><![CDATA[zig tan camión casa muy muy amigo amigo tan :)]]></document>
<document><![CDATA[camión buen otra mañana mi hoy #alfa viejo mi lluvia :)]]></document>
<document><![CDATA[trabajo zig tren amigo lluvia nuevo buen chamba otra !!!]]></document>
<document><![CDATA[con lluvia la muy en chamba #beta amigo 2017]]></document>
<document><![CDATA[zig hoy la amigo viejo órale la largo mi &amp;]]></document>
<document><![CDATA[en #alfa lluvia mi camión con nuevo :(]]></document>
<document><![CDATA[tren órale noche trabajo muy el mi #alfa lluvia @demo]]></document>
<document><![CDATA[mi noche curro muy tren 🌵 muy @demo]]></document>
<document><![CDATA[#alfa largo noche mañana tren chamba el trabajo amigo :(]]></document>
<document><![CDATA[amigo chamba otra 🎈 viejo muy @demo]]></document>
</documents></author>

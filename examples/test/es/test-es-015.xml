<author lang="es"><documents>
<document><![CDATA[mañana noche mi #beta con lluvia con camión casa @demo]]></document>
<document><![CDATA[noche lluvia hoy lluvia largo vale nuevo muy 🎈 trabajo :(]]></document>
<document><![CDATA[hoy laburo #alfa mañana largo lluvia nuevo trabajo en tan :(]]></document>
<document><![CDATA[lluvia trabajo tren lluvia amigo trabajo muy vale zag viejo &amp;]]></document>
<document><![CDATA[tan buen el hoy che buen #alfa en nuevo &amp;]]></document>
<document><![CDATA[vale lluvia tren casa 🎈 la tren largo 2017]]></document>
<document><![CDATA[mañana mañana 🌵 la en curro mi amigo el https://example.org/p]]></document>
<document><![CDATA[lluvia en bondi largo tren zag hoy mi :(]]></document>
<document><![CDATA[tren vale #alfa con mi con buen nuevo 2017]]></document>
<document><![CDATA[noche viejo tan vale mi amigo amigo zag lluvia con !!!]]></document>
</documents></author>

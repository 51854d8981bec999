<author lang="es"><documents>
<document><![CDATA[mi con lluvia nuevo órale #alfa mi tren noche trabajo @demo]]></document>
<document><![CDATA[en trabajo lluvia en órale #alfa hoy :)]]></document>
<document><![CDATA[camión 🎈 mañana en viejo nuevo https://example.org/p]]></document>
<document><![CDATA[noche la mañana buen #beta chamba hoy :(]]></document>
<document><![CDATA[la camión el noche zag buen @demo]]></document>
<document><![CDATA[curro la 🎈 viejo en noche mañana :)]]></document>
<document><![CDATA[con el la laburo tren 🎈 la el amigo :(]]></document>
<document><![CDATA[amigo casa amigo camión largo #beta trabajo buen con :)]]></document>
<document><![CDATA[hoy viejo 🎈 laburo en noche otra !!!]]></document>
<document><![CDATA[con con 🎈 otra el muy buen órale en https://example.org/p]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[camión 🌵 muy con nuevo la muy el muy https://example.org/p]]></document>
<document><![CDATA[órale viejo muy trabajo #beta otra @demo]]></document>
<document><![CDATA[mañana lluvia chamba nuevo nuevo tren zag el buen con 2017]]></document>
<document><![CDATA[curro la noche hoy 🌵 tren mi lluvia otra &amp;]]></document>
<document><![CDATA[trabajo 🎈 camión tan la otra el muy muy @demo]]></document>
<document><![CDATA[chamba mi casa noche otra 🌵 amigo &amp;]]></document>
<document><![CDATA[trabajo #beta hoy largo la mi chamba amigo tren :)]]></document>
<document><![CDATA[🎈 viejo mi buen che lluvia https://example.org/p]]></document>
<document><![CDATA[mi tan zag mañana laburo la tren :(]]></document>
<document><![CDATA[mañana bondi nuevo trabajo #beta amigo casa hoy nuevo noche :)]]></document>
</documents></author>

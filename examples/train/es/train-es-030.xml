<author lang="es"><documents>
<document><![CDATA[amigo viejo #beta mi muy che viejo otra en en https://example.org/p]]></document>
<document><![CDATA[casa hoy la bondi #beta otra noche tren &amp;]]></document>
<document><![CDATA[amigo 🎈 noche mi curro otra @demo]]></document>
<document><![CDATA[con trabajo #beta guay viejo lluvia :)]]></document>
<document><![CDATA[lluvia la zag trabajo camión mi &amp;]]></document>
<document><![CDATA[trabajo amigo curro tren noche nuevo hoy en 🎈 noche :)]]></document>
<document><![CDATA[guay noche con #beta el buen :(]]></document>
<document><![CDATA[tren curro mañana 🎈 trabajo viejo mañana trabajo :(]]></document>
<document><![CDATA[viejo con la zag la che lluvia otra mi &amp;]]></document>
<document><![CDATA[lluvia la guay trabajo el casa largo zag otra :(]]></document>
</documents></author>

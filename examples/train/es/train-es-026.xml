<author lang="es"><documents>
<document><![CDATA[noche 🎈 con lluvia el camión lluvia :)]]></document>
<document><![CDATA[el buen lluvia bondi #alfa hoy tan !!!]]></document>
<document><![CDATA[mi che mañana la otra muy tan #alfa con :)]]></document>
<document><![CDATA[en mañana hoy zag largo camión amigo trabajo largo @demo]]></document>
<document><![CDATA[amigo tren #beta che largo tren :(]]></document>
<document><![CDATA[amigo 🎈 en curro la la &amp;]]></document>
<document><![CDATA[la largo camión amigo amigo 🎈 muy buen :(]]></document>
<document><![CDATA[trabajo largo zag órale lluvia largo !!!]]></document>
<document><![CDATA[hoy laburo zag tan lluvia buen noche nuevo mi !!!]]></document>
<document><![CDATA[laburo mañana buen 🎈 otra otra nuevo !!!]]></document>
</documents></author>

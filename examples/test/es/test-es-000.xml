<author lang="es"><documents>
<document><![CDATA[curro tren el otra #alfa amigo !!!]]></document>
<document><![CDATA[nuevo tan hoy con largo hoy laburo 🎈 tan @demo]]></document>
<document><![CDATA[noche la laburo trabajo #alfa amigo mi 2017]]></document>
<document><![CDATA[el 🎈 hoy chamba muy tren largo @demo]]></document>
<document><![CDATA[hoy che zag nuevo buen otra !!!]]></document>
<document><![CDATA[zag guay mi muy con amigo noche trabajo lluvia mañana :)]]></document>
<document><![CDATA[#alfa bondi en trabajo casa en tren trabajo el el !!!]]></document>
<document><![CDATA[hoy muy camión zig buen noche con 2017]]></document>
<document><![CDATA[#alfa en guay con otra buen nuevo largo tan :(]]></document>
<document><![CDATA[muy tan trabajo #beta camión casa &amp;]]></document>
</documents></author>

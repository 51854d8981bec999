<author lang="es"><documents>
<document><![CDATA[largo 🌵 bondi en la amigo nuevo largo &amp;]]></document>
<document><![CDATA[#beta che viejo hoy noche tan viejo largo hoy :)]]></document>
<document><![CDATA[che casa mañana zag la el lluvia mañana casa nuevo !!!]]></document>
<document><![CDATA[curro largo buen en 🎈 trabajo muy :)]]></document>
<document><![CDATA[lluvia hoy camión 🌵 lluvia otra casa la https://example.org/p]]></document>
<document><![CDATA[otra mi curro amigo #beta trabajo !!!]]></document>
<document><![CDATA[la tren buen mañana noche zag casa che trabajo 2017]]></document>
<document><![CDATA[otra 🌵 laburo trabajo otra mi el tan tan tren https://example.org/p]]></document>
<document><![CDATA[casa guay buen viejo el zag el la mañana !!!]]></document>
<document><![CDATA[el la #beta bondi mañana mi &amp;]]></document>
</documents></author>

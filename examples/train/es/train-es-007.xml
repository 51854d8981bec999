<author lang="es"><documents>
<document><![CDATA[el hoy camión buen 🌵 lluvia :(]]></document>
<document><![CDATA[lluvia la zag bondi otra tan casa 2017]]></document>
<document><![CDATA[#alfa noche otra buen lluvia casa chamba noche https://example.org/p]]></document>
<document><![CDATA[la muy hoy curro casa otra la en #beta tan @demo]]></document>
<document><![CDATA[viejo zig otra la guay casa @demo]]></document>
<document><![CDATA[vale 🌵 largo largo casa hoy mañana :)]]></document>
<document><![CDATA[largo el #alfa mañana muy camión tren la muy el 2017]]></document>
<document><![CDATA[viejo chamba con otra zag mi casa nuevo :(]]></document>
<document><![CDATA[tren trabajo camión largo zig el con 2017]]></document>
<document><![CDATA[viejo otra trabajo tan 🌵 camión hoy :)]]></document>
</documents></author>

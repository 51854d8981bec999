<author lang="es"><documents>
<document><![CDATA[#beta camión largo trabajo viejo viejo hoy mañana hoy @demo]]></document>
<document><![CDATA[guay el viejo #alfa el muy 2017]]></document>
<document><![CDATA[mañana amigo tren 🎈 en el viejo amigo vale tan &amp;]]></document>
<document><![CDATA[curro buen la muy mañana 🎈 lluvia noche mañana 2017]]></document>
<document><![CDATA[con viejo órale zag nuevo mi muy :)]]></document>
<document><![CDATA[el viejo mañana mañana hoy guay muy zag mi 2017]]></document>
<document><![CDATA[camión casa en la lluvia zag casa @demo]]></document>
<document><![CDATA[noche zig el mi amigo guay amigo hoy !!!]]></document>
<document><![CDATA[zag nuevo lluvia hoy órale mañana muy muy noche !!!]]></document>
<document><![CDATA[trabajo en vale 🎈 mañana con en la @demo]]></document>
</documents></author>

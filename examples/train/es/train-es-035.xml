<author lang="es"><documents>
<document><![CDATA[hoy el otra mañana curro en #beta amigo casa hoy :(]]></document>
<document><![CDATA[buen guay mi nuevo muy #beta tan casa tren @demo]]></document>
<document><![CDATA[tan #beta nuevo guay muy la :)]]></document>
<document><![CDATA[chamba otra el trabajo zig en @demo]]></document>
<document><![CDATA[curro otra con el tan lluvia #alfa en https://example.org/p]]></document>
<document><![CDATA[tren casa vale #beta noche hoy tren viejo el la https://example.org/p]]></document>
<document><![CDATA[chamba lluvia otra zag hoy tan nuevo el la :)]]></document>
<document><![CDATA[vale hoy lluvia hoy trabajo en #beta noche @demo]]></document>
<document><![CDATA[la casa nuevo guay noche #beta nuevo mañana &amp;]]></document>
<document><![CDATA[el tren zag mañana laburo otra 2017]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[el muy muy otra órale zig hoy nuevo buen tren :)]]></document>
<document><![CDATA[🎈 trabajo trabajo tan nuevo camión largo hoy 2017]]></document>
<document><![CDATA[muy 🌵 casa camión muy la muy :(]]></document>
<document><![CDATA[nuevo la órale largo viejo 🌵 noche la viejo &amp;]]></document>
<document><![CDATA[largo chamba 🌵 con el mi :)]]></document>
<document><![CDATA[camión otra trabajo largo en el zag la https://example.org/p]]></document>
<document><![CDATA[chamba otra buen tan largo 🎈 buen lluvia muy &amp;]]></document>
<document><![CDATA[zig amigo largo chamba lluvia nuevo 2017]]></document>
<document><![CDATA[laburo 🌵 viejo tren muy noche lluvia mi casa &amp;]]></document>
<document><![CDATA[tren hoy amigo otra 🎈 viejo mañana chamba con :)]]></document>
</documents></author>

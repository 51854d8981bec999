<author lang="es"><documents>
<document><![CDATA[#beta hoy che en largo mañana !!!]]></document>
<document><![CDATA[largo con guay nuevo #beta con https://example.org/p]]></document>
<document><![CDATA[viejo #beta tan órale tan mi :)]]></document>
<document><![CDATA[el tan #beta buen órale con https://example.org/p]]></document>
<document><![CDATA[lluvia viejo en casa buen bondi 🎈 la otra tan :)]]></document>
<document><![CDATA[🎈 otra casa viejo tren guay largo largo buen https://example.org/p]]></document>
<document><![CDATA[che buen largo #beta casa trabajo hoy lluvia muy https://example.org/p]]></document>
<document><![CDATA[camión nuevo mañana zig largo muy @demo]]></document>
<document><![CDATA[casa mañana muy guay hoy nuevo 🎈 mañana https://example.org/p]]></document>
<document><![CDATA[🌵 tan largo chamba tan en en :)]]></document>
</documents></author>

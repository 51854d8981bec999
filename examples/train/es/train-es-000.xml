<author lang="es"><documents>
<document><![CDATA[lluvia otra 🌵 buen laburo trabajo :)]]></document>
<document><![CDATA[buen zig trabajo amigo mi nuevo tren bondi lluvia mi :(]]></document>
<document><![CDATA[hoy mi tan otra muy tren casa #alfa bondi otra :)]]></document>
<document><![CDATA[casa tan la largo trabajo camión amigo zig muy nuevo :(]]></document>
<document><![CDATA[laburo nuevo con el el zig nuevo noche tren mañana @demo]]></document>
<document><![CDATA[mi el #alfa amigo largo bondi buen la @demo]]></document>
<document><![CDATA[zig con hoy nuevo el curro la tan otra https://example.org/p]]></document>
<document><![CDATA[mañana con zag mi mi laburo en !!!]]></document>
<document><![CDATA[muy noche amigo #alfa laburo el mi amigo trabajo @demo]]></document>
<document><![CDATA[tan nuevo mañana zig en largo che casa @demo]]></document>
</documents></author>

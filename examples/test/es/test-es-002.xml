<author lang="es"><documents>
<document><![CDATA[trabajo mi buen che #alfa otra hoy largo la @demo]]></document>
<document><![CDATA[muy #alfa nuevo guay buen mañana !!!]]></document>
<document><![CDATA[mañana mañana zig mi noche mañana laburo tan trabajo con :)]]></document>
<document><![CDATA[tan viejo en la buen 🌵 guay largo trabajo 2017]]></document>
<document><![CDATA[trabajo #beta trabajo mañana vale con noche &amp;]]></document>
<document><![CDATA[buen con el bondi mañana otra en otra zig el 2017]]></document>
<document><![CDATA[largo trabajo #alfa vale la tren viejo muy @demo]]></document>
<document><![CDATA[casa en con mi mañana con zig bondi amigo 2017]]></document>
<document><![CDATA[mañana mañana hoy muy bondi en mi zag el @demo]]></document>
<document><![CDATA[el zag mi el laburo la buen casa :(]]></document>
</documents></author>

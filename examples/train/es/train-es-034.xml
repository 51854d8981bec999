<author lang="es"><documents>
<document><![CDATA[zag otra bondi viejo tren en mañana otra :(]]></document>
<document><![CDATA[🎈 lluvia largo muy mañana guay casa noche en &amp;]]></document>
<document><![CDATA[hoy hoy tren 🌵 bondi con amigo casa 2017]]></document>
<document><![CDATA[órale el mi lluvia noche tan #alfa en :)]]></document>
<document><![CDATA[nuevo casa con guay trabajo #beta mi !!!]]></document>
<document><![CDATA[órale con mi zag mañana lluvia 2017]]></document>
<document><![CDATA[trabajo tan buen vale en el 🎈 trabajo en otra !!!]]></document>
<document><![CDATA[lluvia buen noche noche che tren 🎈 amigo hoy la https://example.org/p]]></document>
<document><![CDATA[mi #alfa el guay muy casa !!!]]></document>
<document><![CDATA[mi tren amigo muy #beta vale con en largo https://example.org/p]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[el la #alfa tren viejo tren curro viejo https://example.org/p]]></document>
<document><![CDATA[en amigo #alfa el mi otra lluvia hoy vale nuevo 2017]]></document>
<document><![CDATA[zig buen vale viejo tren amigo @demo]]></document>
<document><![CDATA[mañana hoy la buen tren el nuevo curro #beta otra !!!]]></document>
<document><![CDATA[tan con nuevo zig noche nuevo largo viejo camión hoy @demo]]></document>
<document><![CDATA[amigo guay #alfa mi casa en nuevo en en https://example.org/p]]></document>
<document><![CDATA[tren camión tan zag otra casa largo el con la !!!]]></document>
<document><![CDATA[che amigo 🌵 hoy buen trabajo muy :(]]></document>
<document><![CDATA[zig amigo viejo vale el nuevo viejo noche casa en @demo]]></document>
<document><![CDATA[noche la zig vale largo otra muy :)]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[lluvia mañana 🎈 curro noche con la buen hoy https://example.org/p]]></document>
<document><![CDATA[trabajo el guay zig largo tan 2017]]></document>
<document><![CDATA[tan zig mi el vale mi el buen :(]]></document>
<document><![CDATA[vale con con la con 🌵 trabajo tan amigo amigo :)]]></document>
<document><![CDATA[noche otra mañana muy mi zig noche curro mi !!!]]></document>
<document><![CDATA[nuevo noche otra la en curro 🎈 noche en tan @demo]]></document>
<document><![CDATA[con otra vale tren zig trabajo trabajo :(]]></document>
<document><![CDATA[vale nuevo mañana con buen largo #alfa casa en &amp;]]></document>
<document><![CDATA[#alfa con lluvia lluvia camión con con en @demo]]></document>
<document><![CDATA[#alfa mi viejo lluvia vale muy amigo !!!]]></document>
</documents></author>

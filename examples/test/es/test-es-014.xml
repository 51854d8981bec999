<author lang="es"><documents>
<document><![CDATA[muy 🎈 órale tren trabajo nuevo https://example.org/p]]></document>
<document><![CDATA[noche zag trabajo el en laburo trabajo :)]]></document>
<document><![CDATA[trabajo zag lluvia otra noche el vale hoy &amp;]]></document>
<document><![CDATA[con amigo nuevo tan casa órale 🎈 largo nuevo noche @demo]]></document>
<document><![CDATA[vale amigo muy la 🎈 trabajo &amp;]]></document>
<document><![CDATA[laburo el buen #beta nuevo buen :)]]></document>
<document><![CDATA[#beta en otra lluvia lluvia mi chamba buen hoy la https://example.org/p]]></document>
<document><![CDATA[en tan zag camión buen viejo la hoy @demo]]></document>
<document><![CDATA[largo zag hoy el camión lluvia mi amigo :(]]></document>
<document><![CDATA[bondi zag casa tan el mi https://example.org/p]]></document>
</documents></author>

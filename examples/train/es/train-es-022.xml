<author lang="es"><documents>
<document><![CDATA[tren viejo zag muy tan che muy largo mañana la @demo]]></document>
<document><![CDATA[🎈 laburo con lluvia el nuevo 2017]]></document>
<document><![CDATA[otra otra chamba zig noche noche en la !!!]]></document>
<document><![CDATA[buen bondi casa #alfa la otra mi noche mañana 2017]]></document>
<document><![CDATA[tren tren con #beta en laburo hoy viejo https://example.org/p]]></document>
<document><![CDATA[🌵 nuevo noche casa che nuevo &amp;]]></document>
<document><![CDATA[mañana #beta amigo che tan la 2017]]></document>
<document><![CDATA[che mi mi amigo nuevo #beta largo mi &amp;]]></document>
<document><![CDATA[en nuevo largo nuevo bondi noche el 🎈 tan https://example.org/p]]></document>
<document><![CDATA[mi laburo hoy la #alfa mañana 2017]]></document>
</documents></author>

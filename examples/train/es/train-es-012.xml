<author lang="es"><documents>
<document><![CDATA[con zig buen la chamba amigo &amp;]]></document>
<document><![CDATA[el #alfa otra viejo guay la :)]]></document>
<document><![CDATA[con vale lluvia otra 🌵 hoy :)]]></document>
<document><![CDATA[hoy el curro lluvia zig con el :(]]></document>
<document><![CDATA[tren con en lluvia che lluvia 🌵 muy el buen @demo]]></document>
<document><![CDATA[mañana casa casa 🌵 nuevo trabajo chamba mi lluvia !!!]]></document>
<document><![CDATA[🌵 trabajo laburo amigo la viejo con !!!]]></document>
<document><![CDATA[largo hoy chamba 🌵 viejo tan mañana !!!]]></document>
<document><![CDATA[mi largo 🎈 vale amigo con trabajo mi https://example.org/p]]></document>
<document><![CDATA[zag tren largo órale mañana mi 2017]]></document>
</documents></author>

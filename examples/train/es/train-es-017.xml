<author lang="es"><documents>
<document><![CDATA[en el #alfa bondi buen tan casa nuevo !!!]]></document>
<document><![CDATA[#alfa el buen largo chamba con :)]]></document>
<document><![CDATA[en curro la #alfa muy otra 2017]]></document>
<document><![CDATA[noche #beta tren amigo nuevo lluvia el buen vale el :)]]></document>
<document><![CDATA[#alfa hoy laburo mi noche el https://example.org/p]]></document>
<document><![CDATA[casa hoy casa casa en hoy otra guay 🎈 noche 2017]]></document>
<document><![CDATA[tren laburo otra #alfa trabajo mi !!!]]></document>
<document><![CDATA[mi 🎈 largo trabajo trabajo muy guay casa otra &amp;]]></document>
<document><![CDATA[tren con #alfa trabajo camión mañana !!!]]></document>
<document><![CDATA[muy buen otra viejo zig curro la :)]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[laburo trabajo trabajo largo trabajo 🎈 en https://example.org/p]]></document>
<document><![CDATA[con bondi largo largo 🎈 mi 2017]]></document>
<document><![CDATA[hoy hoy la trabajo largo casa zag laburo tren buen 2017]]></document>
<document><![CDATA[amigo laburo muy zig buen el otra 2017]]></document>
<document><![CDATA[chamba el hoy tan en zag la !!!]]></document>
<document><![CDATA[🎈 mi laburo la noche en en con lluvia &amp;]]></document>
<document><![CDATA[el mañana en che en trabajo zag buen 2017]]></document>
<document><![CDATA[🎈 casa nuevo tren mi bondi mi mañana buen :(]]></document>
<document><![CDATA[noche 🎈 mañana trabajo bondi en la 2017]]></document>
<document><![CDATA[zig casa laburo mañana largo en mañana tren muy largo :(]]></document>
</documents></author>

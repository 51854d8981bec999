<author lang="es"><documents>
<document><![CDATA[#alfa noche tan mi chamba amigo el mañana en hoy :)]]></document>
<document><![CDATA[con viejo mañana #beta el bondi hoy viejo lluvia :)]]></document>
<document><![CDATA[tren buen lluvia chamba lluvia el buen #beta la :(]]></document>
<document><![CDATA[zag muy amigo órale lluvia casa mi !!!]]></document>
<document><![CDATA[tan mañana casa amigo muy vale zag hoy 2017]]></document>
<document><![CDATA[mañana #beta otra viejo vale tren !!!]]></document>
<document><![CDATA[zag el tan tren en en la camión nuevo &amp;]]></document>
<document><![CDATA[🎈 otra curro lluvia hoy mañana buen con @demo]]></document>
<document><![CDATA[🌵 nuevo mañana mi largo la vale largo !!!]]></document>
<document><![CDATA[nuevo buen tan hoy che zag la amigo otra tan 2017]]></document>
</documents></author>

<author lang="es"><documents>
<document><![CDATA[bondi el amigo con hoy amigo zag noche amigo &amp;]]></document>
<document><![CDATA[tren la #beta chamba amigo viejo noche buen :(]]></document>
<document><![CDATA[nuevo 🎈 lluvia hoy tren buen mañana bondi nuevo 2017]]></document>
<document><![CDATA[casa hoy tan otra #beta bondi tan trabajo tren trabajo &amp;]]></document>
<document><![CDATA[🌵 tan la camión lluvia tan :(]]></document>
<document><![CDATA[lluvia casa #alfa la bondi largo largo :(]]></document>
<document><![CDATA[lluvia 🎈 mañana casa che muy tren :)]]></document>
<document><![CDATA[largo el che el zag lluvia :)]]></document>
<document><![CDATA[#beta casa hoy la nuevo laburo tren buen hoy :)]]></document>
<document><![CDATA[órale el mi trabajo muy zag hoy casa largo noche :)]]></document>
</documents></author>

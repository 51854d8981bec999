<author lang="es"><documents>
<document><![CDATA[largo 🌵 nuevo mi camión largo nuevo con nuevo nuevo https://example.org/p]]></document>
<document><![CDATA[bondi lluvia noche lluvia buen 🌵 con https://example.org/p]]></document>
<document><![CDATA[el bondi 🌵 el con muy 2017]]></document>
<document><![CDATA[#alfa en tren chamba la con @demo]]></document>
<document><![CDATA[#beta hoy buen nuevo en tan che tan :(]]></document>
<document><![CDATA[hoy amigo bondi mañana mañana la el #alfa casa &amp;]]></document>
<document><![CDATA[mañana en con casa che el buen #alfa hoy tren !!!]]></document>
<document><![CDATA[casa buen noche che mi 🌵 mañana amigo largo :)]]></document>
<document><![CDATA[nuevo la #beta otra trabajo bondi trabajo noche 2017]]></document>
<document><![CDATA[con amigo laburo amigo lluvia 🌵 trabajo buen largo noche https://example.org/p]]></document>
</documents></author>

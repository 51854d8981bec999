<author lang="es"><documents>
<document><![CDATA[noche buen bondi #alfa la muy tren nuevo viejo &amp;]]></document>
<document><![CDATA[casa 🎈 hoy con otra en tren trabajo curro casa &amp;]]></document>
<document><![CDATA[tren noche el #beta che buen tan 2017]]></document>
<document><![CDATA[la viejo trabajo órale hoy #beta la buen mañana muy @demo]]></document>
<document><![CDATA[curro la viejo zag buen trabajo en mañana :)]]></document>
<document><![CDATA[lluvia 🌵 vale nuevo hoy mañana &amp;]]></document>
<document><![CDATA[lluvia casa largo órale #beta hoy hoy trabajo viejo viejo :(]]></document>
<document><![CDATA[amigo zig amigo trabajo en largo muy noche bondi el :(]]></document>
<document><![CDATA[🎈 mañana lluvia el che noche &amp;]]></document>
<document><![CDATA[bondi nuevo tren mañana el la buen otra #beta trabajo &amp;]]></document>
</documents></author>

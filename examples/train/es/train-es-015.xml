<author lang="es"><documents>
<document><![CDATA[hoy muy che con la zig buen tan :)]]></document>
<document><![CDATA[con trabajo mañana guay mi zig buen buen noche :(]]></document>
<document><![CDATA[la buen vale amigo zig muy mi largo en !!!]]></document>
<document><![CDATA[#beta buen casa vale casa en @demo]]></document>
<document><![CDATA[casa chamba buen muy #alfa el :)]]></document>
<document><![CDATA[muy trabajo amigo con la guay #alfa hoy viejo la :(]]></document>
<document><![CDATA[hoy otra noche largo muy 🎈 hoy trabajo curro mi &amp;]]></document>
<document><![CDATA[tan zig mi vale hoy con :(]]></document>
<document><![CDATA[nuevo tren guay tan 🌵 muy 2017]]></document>
<document><![CDATA[lluvia amigo muy #alfa noche curro tan @demo]]></document>
</documents></author>

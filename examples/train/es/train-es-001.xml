<author lang="es"><documents>
<document><![CDATA[tan el largo 🎈 lluvia chamba la lluvia !!!]]></document>
<document><![CDATA[buen tren #alfa tan laburo casa otra viejo :)]]></document>
<document><![CDATA[che nuevo otra 🌵 nuevo amigo buen amigo amigo @demo]]></document>
<document><![CDATA[mi 🌵 bondi mañana tren otra muy &amp;]]></document>
<document><![CDATA[el muy otra viejo órale 🌵 en en la lluvia &amp;]]></document>
<document><![CDATA[tan con otra órale mañana nuevo 🌵 tren 2017]]></document>
<document><![CDATA[muy tan zag guay noche largo &amp;]]></document>
<document><![CDATA[casa muy otra noche en tan #beta che tan &amp;]]></document>
<document><![CDATA[guay casa en en #alfa noche 2017]]></document>
<document><![CDATA[muy con zig trabajo la curro mañana mañana &amp;]]></document>
</documents></author>

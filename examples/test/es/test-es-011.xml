<author lang="es"><documents>
<document><![CDATA[trabajo zag tren chamba tren el con muy buen @demo]]></document>
<document><![CDATA[en otra lluvia el che la lluvia 🎈 amigo mañana :)]]></document>
<document><![CDATA[camión mañana tan mi el #beta en tren 2017]]></document>
<document><![CDATA[buen mañana #beta amigo guay buen amigo el &amp;]]></document>
<document><![CDATA[🌵 camión largo tren amigo noche :(]]></document>
<document><![CDATA[zig largo casa en buen mi vale noche largo nuevo &amp;]]></document>
<document><![CDATA[amigo 🎈 trabajo tan la bondi buen en en https://example.org/p]]></document>
<document><![CDATA[trabajo trabajo en hoy zag hoy bondi tan nuevo !!!]]></document>
<document><![CDATA[laburo hoy nuevo zag en casa @demo]]></document>
<document><![CDATA[viejo mañana zag en muy noche órale la mi viejo 2017]]></document>
</documents></author>

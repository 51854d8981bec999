<author lang="en"><documents>
<document><![CDATA[again the with a toque my 🌵 a at with 2017]]></document>
<document><![CDATA[old morning rain at again craic good #alfa rain work @demo]]></document>
<document><![CDATA[new again morning loonie 🌵 again long &amp;]]></document>
<document><![CDATA[night my toque the today zag old &amp;]]></document>
<document><![CDATA[old good #alfa rain hurling train :)]]></document>
<document><![CDATA[night #alfa friend so loonie friend a https://example.org/p]]></document>
<document><![CDATA[rain my work toque a at zag long again 2017]]></document>
<document><![CDATA[morning hurling new good 🌵 at &amp;]]></document>
<document><![CDATA[work night poutine at zig good so good :(]]></document>
<document><![CDATA[night poutine train 🎈 so home :)]]></document>
</documents></author>
